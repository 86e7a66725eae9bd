# The R side of compare_trees_with_r.py: reads FOLDER/problems.json and writes FOLDER/answers.json.
library(rpart)
library(survival)
folder <- commandArgs(TRUE)[1]
SHUFFLES <- 40

as_frame <- function(columns) {
  as.data.frame(lapply(columns, function(column) {
    # Numbers travel as hexadecimal text, which loses no bit.
    if (is.null(column$levels)) return(suppressWarnings(as.numeric(column$values)))
    factor(column$values, column$levels, ordered = column$ordered)
  }))
}

rules_of <- function(model) {
  splits <- model$splits
  lapply(seq_len(NROW(splits)), function(i) {
    kind <- splits[i, "ncat"]
    list(
      variable = rownames(splits)[i], count = splits[i, "count"], score = splits[i, "improve"],
      adjusted = splits[i, "adj"], cut = if (kind < 2) splits[i, "index"] else 0,
      sides = if (kind > 1) paste(c("L", "-", "R")[model$csplit[splits[i, "index"], 1:kind]], collapse = "")
              else if (kind < 0) "<" else ">"
    )
  })
}

printed <- function(model) {
  list(print = capture.output(print(model)), printcp = capture.output(printcp(model)),
       summary = capture.output(summary(model)))
}

describe <- function(model, new) {
  frame <- model$frame
  list(
    nodes = cbind(number = as.numeric(rownames(frame)), frame[setdiff(names(frame), "yval2")]),
    rules = rules_of(model), table = unname(model$cptable),
    importance = as.list(model$variable.importance),
    predicted = as.matrix(unname(predict(model, new))), fitted = as.matrix(unname(predict(model))),
    residuals = unname(residuals(model)),
    text = printed(model)
  )
}

# Does R give other figures for the same rows and folds in another order?
unsettled <- function(model, problem, data) {
  used <- data[names(model$where), ]
  set.seed(problem$seed)
  folds <- if (is.null(data$fold)) sample(rep(1:problem$folds, length.out = nrow(used))) else used$fold
  same <- function(one, other) isTRUE(all.equal(one, other, tolerance = 1e-9, check.attributes = FALSE))
  found <- c(tree = FALSE, xerror = FALSE)
  for (i in seq_len(SHUFFLES)) {
    order <- sample(nrow(used))
    again <- eval(str2lang(problem$call), list(data = used[order, ], xval = folds[order]))
    found <- found | !c(same(again$frame, model$frame), same(again$cptable, model$cptable))
  }
  as.list(found)
}

answer <- function(problem) {
  data <- as_frame(problem$data)
  new <- as_frame(problem$new)
  set.seed(problem$seed)
  xval <- if (is.null(data$fold)) problem$folds else data$fold
  model <- eval(str2lang(problem$call))
  if (problem$shuffle) return(unsettled(model, problem, data))
  repeated <- local({
    eval(parse(text = problem$to_r))
    model
  })
  list(
    tree = describe(model, new),
    pruned = describe(prune(model, cp = problem$prune_at), new),
    to_r = isTRUE(all.equal(repeated[c("frame", "cptable")], model[c("frame", "cptable")]))
  )
}

problems <- jsonlite::fromJSON(file.path(folder, "problems.json"), simplifyDataFrame = FALSE)
jsonlite::write_json(lapply(problems, answer), file.path(folder, "answers.json"),
                     auto_unbox = TRUE, digits = I(17), na = "string")
