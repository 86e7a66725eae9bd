# Rscript peer.R FOLDER CODE: prints the median seconds of CODE and its extra megabytes.
arguments <- commandArgs(TRUE)
code <- str2lang(arguments[2])
if (grepl("feols|feglm", arguments[2])) {
  suppressMessages(library(fixest))
  setFixest_nthreads(parallel::detectCores())
}
if (grepl("lmer", arguments[2])) suppressMessages(library(lme4))
if (grepl("Surv", arguments[2])) suppressMessages(library(survival))
files <- list.files(arguments[1], full.names = TRUE)
d <- as.data.frame(lapply(files, function(file) {
  values <- readBin(file, "double", file.size(file) / 8)
  if (endsWith(file, ".factor")) factor(values) else values
}), col.names = gsub("^[0-9]+-|[.]factor$", "", basename(files)))
f <- reformulate(c("1", grep("^x", names(d), value = TRUE)), "y")
before <- sum(gc(reset = TRUE)[, 2])
first <- system.time(eval(code), gcFirst = FALSE)[["elapsed"]]
memory <- gc()
seconds <- if (first > 5) first # warming up is no part of so long a run, which is timed once
while (first <= 5 && (length(seconds) < 3 || (sum(seconds) < 1.5 && length(seconds) < 200))) {
  start <- Sys.time()
  eval(code)
  seconds <- c(seconds, as.numeric(Sys.time() - start, units = "secs"))
}
cat(median(seconds), sum(memory[, ncol(memory)]) - before)
