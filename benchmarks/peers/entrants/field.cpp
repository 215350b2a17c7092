// A Matérn field with nu = 2 about a linear trend, seen through Gaussian noise or Poisson counts.
#include <TMB.hpp>

template <class Type>
Type objective_function<Type>::operator()() {
  DATA_INTEGER(with_data);  // 0 while TMB::normalize integrates the prior
  DATA_SPARSE_MATRIX(L);
  DATA_MATRIX(X);
  DATA_IVECTOR(observed);
  DATA_VECTOR(y);
  DATA_VECTOR(exposure);  // empty for Gaussian noise

  PARAMETER_VECTOR(beta);
  PARAMETER(log_kappa);
  PARAMETER(log_tau);
  PARAMETER(log_sd);  // of the noise, or of a log rate about the field
  PARAMETER_VECTOR(field);
  PARAMETER_VECTOR(log_rate);  // empty for Gaussian noise

  vector<Type> centred = field - X * beta;
  vector<Type> white = exp(log_tau) * (exp(log_kappa) * centred + L * centred);
  Type loss = (white * white).sum() / 2;
  bool counts = exposure.size() > 0;
  if (counts) loss -= dnorm(log_rate, field, exp(log_sd), true).sum();
  if (!with_data) return loss;

  for (int i = 0; i < y.size(); i++) {
    int node = observed(i);
    loss -= counts ? dpois(y(i), exposure(node) * exp(log_rate(node)), true)
                   : dnorm(y(i), field(node), exp(log_sd), true);
  }
  return loss;
}
