# Writes regressions.json, the values that test_against_r.py compares with. From the top folder:
#   Rscript tests/estimators/r/regressions.R
suppressMessages({
  library(sandwich)
  library(estimatr)
  library(clubSandwich)
})

load <- function(name) read.csv(file.path("lib/datasets", paste0(name, ".csv")))
families <- list(logit = binomial(), probit = binomial("probit"), poisson = poisson())

fit <- function(case, formula = case$formula) {
  d <- load(case$data)
  if (case$model == "ols") {
    return(do.call(lm, list(as.formula(formula), d, weights = if (!is.null(case$weights)) d[[case$weights]])))
  }
  # glm's weights are those before its last step, so it is restarted from its own answer.
  control <- glm.control(epsilon = 1e-15, maxit = 100)
  m <- NULL
  for (again in 1:6) {
    m <- glm(as.formula(formula), families[[case$model]], d, start = coef(m), control = control)
  }
  m
}

covariance <- function(model, data, formula, cov, cluster = NULL, weights = NULL, joint = NULL) {
  case <- Filter(Negate(is.null), as.list(environment()))
  m <- fit(case)
  d <- load(data)
  if (model == "ols") {
    type <- switch(cov, CR1 = "stata", cov)
    r <- do.call(lm_robust, c(
      list(as.formula(formula), d, se_type = type),
      if (!is.null(cluster)) list(clusters = d[[cluster]]),
      if (!is.null(weights)) list(weights = d[[weights]])
    ))
    expected <- list(coef = coef(m), se = r$std.error, pvalues = r$p.value)
  } else {
    V <- switch(cov, classical = vcov(m), CR1 = vcovCL(m, d[[cluster]], "HC1"), vcovHC(m, cov))
    expected <- list(coef = coef(m), se = sqrt(diag(V)))
  }
  if (!is.null(joint)) {
    V <- vcovCR(m, d[[cluster]], "CR2", inverse_var = FALSE)
    test <- Wald_test(m, constrain_zero(joint), V, test = "HTZ")
    case$joint_test <- c(test$Fstat, test$df_denom, test$p_val)
  }
  c(case, list(terms = names(coef(m)), expected = expected))
}

# `small` is the model without the term `factor`, and `slope` is a numeric variable.
report <- function(model, data, formula, small, factor, slope, weights = NULL) {
  case <- Filter(Negate(is.null), as.list(environment()))
  m <- fit(case)
  m0 <- fit(case, small)
  d <- load(data)
  s <- summary(m)
  b <- coef(m)
  tested <- setdiff(names(b), names(coef(m0)))
  predicted <- predict(m, d[1:4, ], se.fit = TRUE, type = "response")
  effect <- function(beta, h = 1e-4 * sd(d[[slope]])) {
    at <- function(shift) {
      d[[slope]] <- d[[slope]] + shift
      family(m)$linkinv(model.matrix(as.formula(formula), d) %*% beta)
    }
    weighted.mean((at(h) - at(-h)) / (2 * h), if (is.null(weights)) rep(1, nrow(d)) else d[[weights]])
  }
  gradient <- sapply(seq_along(b), function(j) {
    step <- replace(0 * b, j, 1e-3 * sqrt(vcov(m)[j, j]))
    (effect(b + step) - effect(b - step)) / (2 * step[j])
  })
  expected <- list(
    fitted = fitted(m)[1:4], resid = resid(m, "response")[1:4],
    predicted_se = predicted$se.fit,
    effect = c(effect(b), sqrt(gradient %*% vcov(m) %*% gradient)),
    lr = 2 * c(logLik(m) - logLik(m0))
  )
  statistics <- list("Log-likelihood" = c(logLik(m)), AIC = AIC(m), BIC = BIC(m))
  if (model == "ols") {
    expected$wald <- anova(m0, m)$F[2]
    expected$leverage <- hatvalues(m)[1:4]
    expected$new_outcome <- suppressWarnings(predict(m, interval = "prediction"))[1:4, "upr"]
    f <- s$fstatistic
    statistics <- c(statistics, list(
      "R-squared" = s$r.squared, "Adjusted R-squared" = s$adj.r.squared,
      "Residual standard error" = s$sigma, F = f[[1]], "F numerator df" = f[[2]],
      "F denominator df" = f[[3]], "F p-value" = pf(f[[1]], f[[2]], f[[3]], lower.tail = FALSE)
    ))
  } else {
    expected$wald <- c(b[tested] %*% solve(vcov(m)[tested, tested], b[tested]))
    expected$score <- anova(m0, m, test = "Rao")$Rao[2]
    expected$resid_pearson <- resid(m, "pearson")[1:4]
    expected$resid_deviance <- resid(m)[1:4]
    gain <- m$null.deviance - m$deviance
    df <- m$df.null - m$df.residual
    statistics <- c(statistics, list(
      Deviance = m$deviance, "Null deviance" = m$null.deviance,
      "Pseudo R-squared" = 1 - c(logLik(m) / logLik(fit(case, sub("~.*", "~ 1", formula)))),
      "LR chi-square" = gain, "LR df" = df, "LR p-value" = pchisq(gain, df, lower.tail = FALSE)
    ))
  }
  c(case, list(expected = expected, statistics = statistics))
}

unclustered <- c("classical", "HC0", "HC1", "HC2", "HC3")
each <- function(covs, ...) lapply(covs, function(cov) covariance(..., cov = cov))
vote <- "vote ~ PID + selfLR + age + educ + income"
news <- "TVnews ~ age + educ + PID"
firms <- "invest ~ value + capital"
covariances <- c(
  each(unclustered, "ols", "engel", "foodexp ~ income"),
  each(unclustered, "ols", "statecrime", "murder ~ poverty + single + urban"),
  each(unclustered, "ols", "statecrime", "murder ~ poverty + single", weights = "urban"),
  each("HC2", "ols", "anes96", "PID ~ selfLR * educ + age + income"),
  each(c("CR1", "CR2"), "ols", "grunfeld", firms, cluster = "firm"),
  each(c("CR1", "CR2"), "ols", "grunfeld", firms, cluster = "firm", weights = "capital"),
  each("CR2", "ols", "grunfeld", paste(firms, "+ firm"), cluster = "firm", joint = c("value", "capital")),
  each("CR2", "ols", "anes96", "PID ~ selfLR + educ + TVnews", cluster = "age", joint = c("educ", "TVnews")),
  each("CR2", "ols", "anes96", "PID ~ selfLR + educ + TVnews", cluster = "age", weights = "income", joint = c("educ", "TVnews")),
  each(unclustered, "logit", "anes96", vote), each("CR1", "logit", "anes96", vote, cluster = "age"),
  each(unclustered, "probit", "anes96", vote), each("CR1", "probit", "anes96", vote, cluster = "age"),
  each(unclustered, "poisson", "anes96", news), each("CR1", "poisson", "anes96", news, cluster = "age")
)

with_factor <- function(model, y, ...) {
  small <- paste(y, "~ selfLR + age + I(age^2)")
  report(model, "anes96", paste(small, "+ factor(educ)"), small, "educ", "age", ...)
}
reports <- list(
  with_factor("ols", "PID"), with_factor("ols", "PID", weights = "income"),
  with_factor("logit", "vote"), with_factor("probit", "vote"), with_factor("poisson", "TVnews")
)

versions <- sapply(c("base", "sandwich", "estimatr", "clubSandwich"), function(p) format(packageVersion(p)))
json <- function(x) jsonlite::toJSON(x, auto_unbox = TRUE, digits = I(14))
lines <- function(cases) paste0("[\n", paste(sapply(cases, json), collapse = ",\n"), "\n]")
writeLines(
  sprintf('{"versions": %s,\n"covariances": %s,\n"reports": %s}', json(as.list(versions)), lines(covariances), lines(reports)),
  "tests/estimators/r/regressions.json"
)
