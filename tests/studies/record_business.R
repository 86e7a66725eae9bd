# The monthly report and the credit scoring, in R. test_business.py, run as a script, writes the
# workbooks and loans.csv to a temporary folder, and runs this there.
library(readxl); library(readr); library(sandwich); library(lmtest); library(rpart); library(pROC)

read_stays <- function(path) {
  stays <- read_excel(path, skip = 3)
  stays <- stays[stays$Booking != "Total", ]
  transform(stays, Rate = parse_number(Rate), Weekend = parse_number(Weekend) / 100)
}
march <- read_stays("march.xlsx")
model <- lm(Rate ~ Channel + Room + Guests + Weekend, march)
table <- coeftest(model, vcovHC(model, "HC1"))
april <- read_stays("april.xlsx")
april$Room[!april$Room %in% model$xlevels$Room] <- NA
expected <- predict(model, april)
errors <- na.omit(april$Rate - expected)
monthly <- list(
  estimate = table[, 1], std_error = table[, 2], p_value = table[, 4],
  unscored = which(is.na(expected)) - 1, first = head(expected, 20),
  rmse = sqrt(mean(errors^2)), mae = mean(abs(errors))
)

loans <- read.csv("loans.csv", row.names = 1, na.strings = "", stringsAsFactors = TRUE)
loans <- transform(loans, Bad = Status == "bad", Status = NULL)
held_out <- seq(1, nrow(loans), 3)
test <- loans[held_out, ]; train <- loans[-held_out, ]
costs <- matrix(c(0, 1, 4, 0), 2, byrow = TRUE)
logistic <- glm(Bad ~ Seniority + Records + Job + log(Income) + Expenses + Amount + Price, binomial, train)
set.seed(0)
tree <- rpart(Bad ~ ., train, method = "class", parms = list(loss = costs))
cp <- tree$cptable; best <- which.min(cp[, "xerror"])
tree <- prune(tree, cp[cp[, "xerror"] <= cp[best, "xerror"] + cp[best, "xstd"], "CP"][1])
risks <- na.omit(data.frame(
  bad = test$Bad, Logistic = predict(logistic, test, type = "response"), Tree = predict(tree, test)[, 2]
))
scores <- lapply(risks[-1], function(p) {
  counts <- table(risks$bad, p > 0.2)
  list(
    auc = as.numeric(ci.auc(risks$bad, p, direction = "<", quiet = TRUE)), brier = mean((risks$bad - p)^2),
    log_loss = -mean(dbinom(risks$bad, 1, p, log = TRUE)), counts = as.vector(t(counts))
  )
})
credit <- list(
  estimate = coef(logistic), nodes = as.integer(rownames(tree$frame)), sizes = tree$frame$n, scores = scores,
  reasons = predict(logistic, test["10", ], type = "terms")[1, ]
)

jsonlite::write_json(list(monthly = monthly, credit = credit), commandArgs(TRUE), digits = NA, auto_unbox = TRUE)
