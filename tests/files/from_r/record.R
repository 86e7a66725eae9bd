# Writes the other files of this folder, which the tests read. Run it here; it needs haven and bit64.
typed <- data.frame(
  x = c(0.1, NA, 1 / 3),
  count = c(1L, NA, 3L),
  flag = c(TRUE, NA, FALSE),
  word = c("\u00e9", NA, "None"),
  group = factor(c("z", NA, "a"), levels = c("z", "a")),
  rank = ordered(c("low", "high", "low"), levels = c("low", "high")),
  day = as.Date(c("2024-01-02", NA, "1960-05-06")),
  time = as.POSIXct(c("2024-01-02 03:04:05", NA, "2020-01-01 00:00:00"), tz = "Asia/Seoul")
)
other <- 1:3
save(typed, other, file = "typed.RData")
class(typed) <- c("tbl_df", "tbl", "data.frame")
saveRDS(typed, "typed.rds")

odd <- data.frame(id = 1:3, id = c(7, 8, NA), check.names = FALSE, row.names = c("a", "b", "c"))
attr(odd[[1]], "label") <- "Number of the case"
odd$series <- ts(c(5, 6, 7), start = 1990)
odd$scaled <- scale(c(2, 4, 6))
odd$asked <- addNA(factor(c("no", NA, "yes")))
odd$clock <- as.POSIXlt(c("2023-10-29 01:30:15", NA, "2024-07-01 12:00:00"), tz = "Europe/Berlin")
odd$long <- bit64::as.integer64(c("9007199254740993", NA, "-2"))
odd$pay <- haven::labelled_spss(c(10, -9, 998), c(Refused = -9), -9, c(990, 999), "Pay by the hour")
odd$agrees <- haven::labelled(c(2, haven::tagged_na("d"), 1), c(No = 1, Yes = 2, Unsure = haven::tagged_na("d")))
odd$as_is <- I(c("u", NA, "w"))
names(odd)[2] <- "id"
saveRDS(odd, "odd.rds")

lossy <- data.frame(y = c(1, 3, 4, 8), arm = C(factor(c("a", "b", "a", "b")), sum))
lossy$wait <- as.difftime(c(1, 2, 3, 4), units = "hours")
lossy$both <- cbind(low = 1:4, high = 5:8)
lossy$items <- list(1, 1:2, "a", NULL)
saveRDS(lossy, "lossy.rds")
d <- lossy[c("y", "both")]
saveRDS(do.call(data.frame, d), "spread.rds")
save(d, typed, file = "two.RData")

survey <- data.frame(age = c(30.5, NA, 41), word = c("a", "", "b"), day = as.Date("2024-03-04"))
attr(survey$age, "label") <- "Age in years"
suppressWarnings(haven::write_sas(survey, "survey.sas7bdat"))
system("xz -f survey.sas7bdat")
haven::write_xpt(survey, "survey.xpt")
survey$agrees <- odd$agrees
haven::write_dta(survey, "survey.dta")

# The frame AWKWARD of test_round_trips.py, in each of R's ways to write text.
awkward <- data.frame(
  `the place` = c("Paris, TX", 'the "big" one', NA, "a;b\\c\nd"),
  x = c(1.5, NA, -2e-20, 1e5),
  count = c(1L, 20L, 300L, 4L),
  flag = c(TRUE, FALSE, NA, TRUE),
  day = as.Date(c("2024-01-02", NA, "1960-05-06", "2024-12-31")),
  check.names = FALSE
)
write.csv(awkward, "write.csv.txt")
write.csv2(awkward, "write.csv2.txt")
write.table(awkward, "write.table.txt")
write.table(awkward, "write.table.tabs.txt", sep = "\t", row.names = FALSE)
