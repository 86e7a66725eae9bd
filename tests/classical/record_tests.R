# Records R's tests. Run in this folder: Rscript record_tests.R
cars <- mtcars; air <- airquality
few <- data.frame(x = c(1.1, 2.3, 0.4, 5.9, 3.2, 4.8, 7.5, 6.1), y = c(0.7, 3.8, 1.2, 3.1, 0.9, 5.0, 3.9, 1.4), g = c("b", "A"))
more <- data.frame(x = 1:14, y = sin(1:14) + (1:14) / 9)
cases <- c(
  "t_test('mpg ~ am', cars)" = "t.test(mpg ~ am, cars)",
  "t_test('log(Ozone) ~ Month > 6', air, equal_var=True, mu=-0.5, alternative='less', level=0.9)" =
    "t.test(log(Ozone) ~ Month > 6, air, var.equal = TRUE, mu = -0.5, alternative = 'less', conf.level = 0.9)",
  "t_test('Ozone ~ 1', air, mu=40, alternative='greater')" = "t.test(Ozone ~ 1, air, mu = 40, alternative = 'greater')",
  "t_test('Pair(Temp, Ozone) ~ 1', air)" = "t.test(Pair(Temp, Ozone) ~ 1, air)",
  "wilcox_test('x ~ g', few)" = "wilcox.test(x ~ g, few)",
  "wilcox_test('mpg ~ am', cars, mu=-3, alternative='less')" = "wilcox.test(mpg ~ am, cars, mu = -3, alternative = 'less')",
  "wilcox_test('Pair(x, y) ~ 1', few, alternative='greater')" = "wilcox.test(Pair(x, y) ~ 1, few, alternative = 'greater')",
  "wilcox_test('carb ~ 1', cars, mu=2)" = "wilcox.test(carb ~ 1, cars, mu = 2)",
  "oneway_test('Ozone ~ Month', air)" = "oneway.test(Ozone ~ Month, air)",
  "oneway_test('mpg ~ interaction(am, vs)', cars, equal_var=True)" = "oneway.test(mpg ~ interaction(am, vs), cars, var.equal = TRUE)",
  "kruskal_test('mpg ~ gear', cars)" = "kruskal.test(mpg ~ gear, cars)",
  "cor_test('~ Ozone + log(Wind)', air, level=0.99)" = "cor.test(~ Ozone + log(Wind), air, conf.level = 0.99)",
  "cor_test('~ x + y', few[:3], alternative='less')" = "cor.test(~ x + y, few[1:3, ], alternative = 'less')",
  "cor_test('~ x + y', few, method='spearman')" = "cor.test(~ x + y, few, method = 'spearman')",
  "cor_test('~ x + y', more, method='spearman')" = "cor.test(~ x + y, more, method = 'spearman')",
  "cor_test('~ mpg + qsec', cars, method='spearman')" = "cor.test(~ mpg + qsec, cars, method = 'spearman')",
  "cor_test('~ x + y', more, method='kendall', alternative='greater')" = "cor.test(~ x + y, more, method = 'kendall', alternative = 'greater')",
  "cor_test('~ cyl + gear', cars, method='kendall')" = "cor.test(~ cyl + gear, cars, method = 'kendall')",
  "crosstab('~ Month + I(Ozone > 30)', air)" = "xtabs(~ Month + I(Ozone > 30), air)",
  "crosstab('~ am + hp', cars, weights='carb * 10')" = "xtabs(carb * 10 ~ am + hp, cars)",
  "crosstab('~ vs + am', cars).test()" = "with(cars, chisq.test(vs, am))",
  "crosstab('~ vs + am', cars).test(correct=False)" = "with(cars, chisq.test(vs, am, correct = FALSE))",
  "crosstab('~ cyl + carb', cars).test('chisq')" = "with(cars, chisq.test(cyl, carb))",
  "crosstab('~ cyl + carb', cars).test('fisher')" = "with(cars, fisher.test(cyl, carb))"
)
record <- function(call) {
  m <- suppressWarnings(eval(str2lang(call)))
  list(lines = capture.output(m), p_value = if (!is.table(m)) m$p.value)
}
ratio <- with(cars, fisher.test(vs, am, conf.level = 0.9))
jsonlite::write_json(
  list(few = as.list(few), tests = lapply(cases, record), odds_ratio = unname(c(ratio$estimate, ratio$conf.int, ratio$p.value))),
  "tests.json", auto_unbox = TRUE, digits = NA, null = "null", pretty = TRUE
)
