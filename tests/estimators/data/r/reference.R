# Writes survey.csv and expected.csv: lm's coefficients for each line of formulas.txt.
# A line is one formula, or ours and then R's with " :: " between. Run: Rscript reference.R
library(splines)
set.seed(1)
n <- 80
gaps <- function(v, k) replace(v, sample(n, k), NA)
d <- data.frame(
  x = round(runif(n, 1, 9), 2), z = round(rnorm(n), 2), k = sample(1:4, n, TRUE),
  d = rbinom(n, 1, 0.5), b = runif(n) < 0.5, g = sample(c("b", "a", "c"), n, TRUE),
  h = sample(c("u", "v"), n, TRUE), inc = round(exp(rnorm(n, 7, 1))),
  m = gaps(round(rnorm(n), 2), 15), w = gaps(sample(c("no", "yes", "maybe"), n, TRUE), 9),
  t = gaps(runif(n) < 0.5, 8)
)
d$s <- ifelse(d$d == 1, round(rnorm(n), 2), NA)  # asked only of those with d = 1
d$y <- round(10 + d$x / 3 + d$z * d$d + rnorm(n), 2)
d$y[sample(which(d$x > 5), 10)] <- NA
write.csv(d, "survey.csv", row.names = FALSE, quote = FALSE)

lines <- strsplit(readLines("formulas.txt"), " :: ", fixed = TRUE)
rows <- lapply(lines, function(line) {
  fit <- lm(as.formula(tail(line, 1)), d)
  coef <- paste(sprintf("%.11g", na.omit(coef(fit))), collapse = " ")
  data.frame(formula = line[1], nobs = nobs(fit), coef = coef)
})
write.csv(do.call(rbind, rows), "expected.csv", row.names = FALSE)
