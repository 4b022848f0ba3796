"""Bayesian spectral inference for time series."""

from spectral import (
    approximation,
    classical,
    consistency,
    cross,
    datasets,
    evidence,
    exercises,
    innovations,
    log_linear,
    matrices,
    pseudo_posterior,
)
from spectral.bernstein import BernsteinDirichlet
from spectral.bernstein.bounds import lipschitz_norm
from spectral.common.version import __version__ as __version__
from spectral.diagnostics import ConvergenceWarning
from spectral.features.prior import FeatureSum
from spectral.fitting.multivariate import fit_multivariate
from spectral.fitting.reopening import from_arviz
from spectral.fitting.stationary import fit
from spectral.fitting.trials import fit_trials
from spectral.fitting.varying import fit_time_varying
from spectral.likelihoods.definitions import (
    boundary_corrected_log_likelihood,
    complete_periodogram,
    corrected_log_likelihood,
    debiased_whittle_log_likelihood,
    gaussian_log_likelihood,
    whittle_log_likelihood,
)
from spectral.local import (
    EmpiricalLikelihood,
    LocalPeriodogram,
    Moment,
    TimeVaryingARMA,
    autocorrelation_moment,
    autoregression_moment,
    empirical_likelihood,
    kitamura_likelihood,
    likelihood_weights,
    local_autocorrelation,
    local_periodogram,
    moment_limits,
    monti_likelihood,
    nordman_lahiri_likelihood,
    owen_likelihood,
    table_one,
    table_one_process,
    taper_constant,
    transform_cumulant,
    whittle_moment,
)
from spectral.model.likelihood import Likelihood
from spectral.model.prior import Prior
from spectral.periodograms import periodogram
from spectral.posterior import Posterior
from spectral.simulation.processes import ARMA, GaussianProcess
from spectral.simulation.study import monte_carlo
from spectral.simulation.vector import VARMA
from spectral.smooth.log_spline import LogSpline
from spectral.smooth.splines import b_splines
from spectral.smooth.wavelets import Wavelet
from spectral.stationarity import check_stationarity

__all__ = [
    "ARMA",
    "VARMA",
    "BernsteinDirichlet",
    "ConvergenceWarning",
    "EmpiricalLikelihood",
    "FeatureSum",
    "GaussianProcess",
    "Likelihood",
    "LocalPeriodogram",
    "LogSpline",
    "Moment",
    "Posterior",
    "Prior",
    "TimeVaryingARMA",
    "Wavelet",
    "approximation",
    "autocorrelation_moment",
    "autoregression_moment",
    "b_splines",
    "boundary_corrected_log_likelihood",
    "check_stationarity",
    "classical",
    "complete_periodogram",
    "consistency",
    "corrected_log_likelihood",
    "cross",
    "datasets",
    "debiased_whittle_log_likelihood",
    "empirical_likelihood",
    "evidence",
    "exercises",
    "fit",
    "fit_multivariate",
    "fit_time_varying",
    "fit_trials",
    "from_arviz",
    "gaussian_log_likelihood",
    "innovations",
    "kitamura_likelihood",
    "likelihood_weights",
    "lipschitz_norm",
    "local_autocorrelation",
    "local_periodogram",
    "log_linear",
    "matrices",
    "moment_limits",
    "monte_carlo",
    "monti_likelihood",
    "nordman_lahiri_likelihood",
    "owen_likelihood",
    "periodogram",
    "pseudo_posterior",
    "table_one",
    "table_one_process",
    "taper_constant",
    "transform_cumulant",
    "whittle_log_likelihood",
    "whittle_moment",
]
