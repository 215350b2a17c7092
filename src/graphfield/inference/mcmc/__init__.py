"""The exact posterior, by Markov chain Monte Carlo.

Any Gaussian sites split the posterior of the hyperparameters θ and the latent values x exactly:

    p(θ, x | y) ∝ p(θ) · Z(θ) · q(x | θ) · R(x, θ)

Z and q are the evidence and the posterior under the sites, and R is the likelihood over the sites.
Chains hold x as white noise z that q colours, so a move of θ carries x along. With the sites of
expectation propagation R is nearly constant, and both z and θ mix in a step or two. Poor sites
would slow the chains, but not bias them. For Gaussian rows R is 1.
"""
