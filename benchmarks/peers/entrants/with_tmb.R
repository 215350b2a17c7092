# Rscript with_tmb.R COMPILED FOLDER: fit field.cpp by Laplace's method. exchange.py has the format.
library(Matrix)
library(TMB)

arguments <- commandArgs(trailingOnly = TRUE)
dyn.load(dynlib(file.path(arguments[1], "field")))
setwd(arguments[2])
edges <- read.csv("edges.csv")
nodes <- read.csv("nodes.csv")
counts <- readLines("kind.txt") == "counts"

fit <- function() {
  n <- nrow(nodes)
  upper <- sparseMatrix(edges$source + 1, edges$target + 1, x = edges$weight, dims = c(n, n))
  weights <- upper + t(upper)
  observed <- which(!is.na(nodes$y))
  y <- nodes$y[observed]
  spread <- if (counts) 1 else sd(y)
  X <- cbind(rep(1, n), nodes[["x"]])
  data <- list(
    with_data = 1, L = Diagonal(x = rowSums(weights)) - weights, X = X, observed = observed - 1,
    y = y / spread, exposure = as.numeric(nodes$exposure)
  )
  start <- list(
    beta = numeric(ncol(X)), log_kappa = -2, log_tau = 0, log_sd = -1,
    field = numeric(n), log_rate = numeric(n * counts)
  )
  random <- c("field", if (counts) "log_rate")
  model <- normalize(MakeADFun(data, start, random = random, silent = TRUE), "with_data")
  found <- nlminb(model$par, model$fn, model$gr)
  report <- sdreport(model)
  wanted <- names(report$par.random) == tail(random, 1)
  spread * data.frame(
    mean = unname(report$par.random[wanted]), sd = sqrt(report$diag.cov.random[wanted]),
    noise_sd = exp(found$par[["log_sd"]])
  )
}

peak_megabytes <- function(status = "/proc/self/status") {
  if (!file.exists(status)) {
    return(NA)
  }
  as.numeric(gsub("\\D", "", grep("^VmHWM", readLines(status), value = TRUE))) / 1024
}

seconds <- system.time(answer <- fit())[["elapsed"]]
cost <- data.frame(version = format(packageVersion("TMB")), seconds, megabytes = peak_megabytes())
write.csv(answer, "answer.csv", row.names = FALSE)
write.csv(cost, "cost.csv", row.names = FALSE)
