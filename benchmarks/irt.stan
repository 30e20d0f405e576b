// The irt model with its published priors, in thousands of points, written for speed: solves are
// counted per label, no cell needs an exp, and the heavy-tailed parameters are sampled through sinh.
data {
  int users;
  int levels;
  row_vector[levels] labels;
  vector[levels] problems;
  matrix[users, levels] unsolved;
  vector[users] solved;
  vector[users] guess;
}
parameters {
  real log_alpha;
  real log_beta;
  real bent_location;
  real log_scale;
  real bent_slope;
  vector[users] bent_skill;
  vector[users] try_logit;
}
transformed parameters {
  real try_alpha = exp(log_alpha);
  real try_beta = exp(log_beta);
  real skill_location = 0.455 + 0.025 * sinh(bent_location);
  real skill_scale = 0.14 * exp(log_scale);
  real slope = 13.3 + 0.03 * sinh(bent_slope);
}
model {
  vector[users] skill = guess + 0.1 * sinh(bent_skill);
  vector[users] log_try = log_inv_logit(try_logit);
  matrix[users, levels] odds_against = exp(-slope * skill) * exp(slope * labels);

  target += log_alpha + cauchy_lupdf(try_alpha | 0, 2) + log_beta + cauchy_lupdf(try_beta | 0, 0.64);
  target += -log(cosh(bent_location)) - log(cosh(log_scale)) - log(cosh(bent_slope));
  target += cauchy_lupdf(skill | skill_location, skill_scale) + sum(log(cosh(bent_skill)));
  target += (try_alpha + try_beta) * sum(log_try) - try_beta * sum(try_logit);
  target += -users * lbeta(try_alpha, try_beta);
  target += dot_product(solved, log_try) - sum(log1p(odds_against) * problems);
  target += sum(unsolved .* log(odds_against + rep_matrix(inv_logit(-try_logit), levels)));
}
