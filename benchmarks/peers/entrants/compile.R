# Rscript compile.R TEMPLATE FOLDER: build TMB's template in a folder.
arguments <- commandArgs(trailingOnly = TRUE)
invisible(file.copy(arguments[1], arguments[2], overwrite = TRUE))
setwd(arguments[2])
quit(status = TMB::compile(basename(arguments[1]), framework = "TMBad"))
