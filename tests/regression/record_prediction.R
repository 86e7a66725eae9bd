# Prints the figures that test_prediction.py holds.
weighted <- lm(mpg ~ wt, mtcars, weights = carb)
new <- mtcars[1:3, ]
cat(sprintf("%.12g", predict(weighted, new, interval = "prediction", weights = new$carb)[, "lwr"]), sep = ", ")
cat("\n")
counts <- glm(carb ~ poly(wt, 2) + factor(am) * hp + offset(log(gear)), poisson, mtcars)
cat(sprintf("%.12g", predict(counts, mtcars, type = "terms")[1, ]), sep = ", ")
cat("\n")
