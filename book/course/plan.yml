# The plan of the course and of the workshop. The syllabus, the timetable and the slides follow it.
#
# A unit has `minutes` in all; what its lectures and labs leave is for the exercises that they `set`.
# `core` gives the minutes of each section taught, and `framing` those of the opening and the summary.
# With `optional: true`, the chapter's other sections are offered as optional.
# A unit's `options` are lessons beyond its minutes, for a longer course or for reading. They get slides too.
# `needs` names chapters that an earlier unit must have taught.

course:
  unit: Week
  minutes: 180
  framing: 10
  optional: true
  units:
    - title: What a spectrum is
      lectures:
        - chapter: first-spectrum
          core: {Counting cycles: 4, Dividing the variance among frequencies: 9, A cycle whose truth we know: 9,
                 A posterior for the whole curve: 12, Asking the draws: 10, What breaks when the rhythm changes: 6}
          set: [ex-first-units, ex-first-raw, ex-first-noise]
        - chapter: stationarity
          core: {Dependence by lag: 10, Dependence by frequency: 12, Filters: 10, Aliasing: 7,
                 "When is one record enough?": 11}
          set: [ex-stationarity-moving, ex-stationarity-tide, ex-stationarity-mean]
    - title: The periodogram, and how to smooth it
      needs: [stationarity]
      lectures:
        - chapter: periodogram
          core: {A change of coordinates: 8, The law of the periodogram: 13, Averages do converge: 9,
                 "The mean, and leakage": 11, Two cures and their costs: 9}
          set: [ex-periodogram-spike, ex-periodogram-log, ex-periodogram-trend]
        - chapter: classical-estimators
          core: {"Smoothing: bias against variance": 15, Two other ways to average: 9, Fitting an autoregression: 8,
                 Chi-square intervals: 10, What breaks when the spectrum is not flat: 8}
          set: [ex-classical-budget, ex-classical-sun, ex-classical-trough]
    - title: Posteriors and likelihoods
      needs: [periodogram]
      lectures:
        - chapter: bayes
          core: {"Bayes' rule": 11, What a credible interval promises: 9, Draws in place of a grid: 14,
                 "How many draws are they worth?": 9, "Have the chains met?": 7}
          set: [ex-bayes-two, ex-bayes-half-life, ex-bayes-level]
        - chapter: likelihoods
          core: {The exact Gaussian likelihood: 8, "Whittle's likelihood": 14, The debiased likelihood: 6,
                 The corrected likelihood: 14, Four matrices: 8}
          set: [ex-likelihoods-white, ex-likelihoods-roll, ex-likelihoods-bias]
      options:
        - chapter: boundary
          core: {The complete periodogram: 12, A fifth likelihood: 6, Five likelihoods compared: 7,
                 What breaks when an ordinate is negative: 10}
          set: [ex-boundary-variance]
    - title: A prior on curves
      needs: [bayes, likelihoods]
      lectures:
        - chapter: bernstein
          core: {Bumps and coin tosses: 13, Height and steepness: 11, The weights control the curve: 11,
                 Approximating a given curve: 15}
          set: [ex-bernstein-norms, ex-bernstein-line]
        - chapter: prior
          core: {Random weights for every order: 14, "Shape, scale and working model": 9, A compact set of curves: 11,
                 Room for the truth: 11, "The library's prior": 5}
          set: [ex-prior-stick, ex-prior-bounds, ex-prior-tie]
      labs:
        - {chapter: explore, core: {"The prior's order and precision": 15}, framing: 0, optional: false}
    - title: Computing the posterior
      needs: [bayes, prior]
      lectures:
        - chapter: sampler
          core: {Moves that are not symmetric: 10, Atoms as a Poisson process: 12, What need not be sampled: 6,
                 How we know that it is right: 8, Checking one run: 6, Two credible bands: 8}
          set: [ex-sampler-births, ex-sampler-flat, ex-sampler-stretch]
        - chapter: splines
          core: {Curves made of local pieces: 13, A penalty is a prior: 13, Why the posterior is easy to sample: 10,
                 "What the library's prior does differently": 5, "Which prior should you use?": 9}
          set: [ex-splines-free, ex-splines-sun, ex-splines-few]
      labs:
        - chapter: features
          core: {The idea: 4, The prior: 7, A clock or a wandering cycle: 7, What breaks: 7}
          framing: 5
          set: [ex-features-echo]
      options:
        - chapter: bayes-factors
          core: {The marginal likelihood: 10, The Occam factor: 12, Reversible jump: 11, "Lindley's paradox": 9,
                 What breaks under misspecification: 8}
          set: [ex-factors-odds]
    - title: Real series
      needs: [sampler, splines]
      lectures:
        - chapter: el-nino
          core: {The first fit: 6, Checking the model: 14, Checks that ask our question: 10,
                 Putting the resolution where the question is: 14, The answer: 6}
          set: [ex-nino-hand, ex-nino-seasons]
        - chapter: carbon-dioxide
          core: {"A trend, lines and gaps": 13, The fit: 6, Checking the model: 13, "How much has it grown?": 12,
                 The answer: 6}
          set: [ex-carbon-trend, ex-carbon-interpolate]
      labs:
        - chapter: your-own-data
          core: {Read the file: 10, Settle the units: 3, Read the diagnostics: 9, Save and report: 6}
          framing: 5
          set: [ex-own-weeks]
      options:
        - chapter: other-approaches
          core: {The map: 8, State-space models: 10, Lomb–Scargle: 10, AdaptSPEC: 7}
          set: [ex-approaches-grid]
        - chapter: coherence
          core: {The spectral density matrix: 10, Filters and delays: 7, The classical estimator and its bias: 12,
                 What breaks when one channel is late: 6, Partial coherence: 8}
          set: [ex-coherence-lead, ex-coherence-threshold]
        - chapter: trials
          core: {Averaging keeps the bias: 7, Whiten first: 11, When trials differ: 11, Comparing two conditions: 6}
          set: [ex-trials-lengths]
        - chapter: business-cycle
          core: {The data: 4, Output and unemployment: 8, Sign and delay: 8, Direct and indirect links: 7,
                 Checking the fit: 7}
          set: [ex-cycle-degrees]
      note: The midterm paper follows this week, and students choose their projects.
    - title: Why a misspecified model can find the truth
      needs: [bayes]
      lectures:
        - chapter: wrong-models
          core: {Consistency: 10, "How wrong is the model?": 10, Pseudo-likelihoods and Gibbs posteriors: 14,
                 Consistent is not calibrated: 10, A first look at the general theorem: 6}
          set: [ex-wrong-stubborn, ex-wrong-poisson, ex-wrong-repair]
        - chapter: general-theorem
          core: {The idea: 7, The assumptions: 9, The statement: 5, The denominator: 15, The numerator: 6,
                 Putting the two together: 8}
          set: [ex-general-read, ex-general-hole, ex-general-finite]
    - title: The consistency theorem
      needs: [likelihoods, prior, general-theorem]
      lectures:
        - chapter: rate
          core: {The pieces of the loss: 7, Large covariance matrices are nearly circular: 12, The limit: 14,
                 One record is enough: 8, All candidates at once: 9}
          set: [ex-rate-scale, ex-rate-constant, ex-rate-determinant]
        - chapter: consistency
          core: {The idea: 7, The theorem: 17, "The theorem's posterior": 6, Watching the mass leave: 11,
                 What breaks when the prior excludes the truth: 9}
          set: [ex-consistency-reading, ex-consistency-radius]
      labs:
        - {chapter: explore, core: {The exponent of the working model: 10, More data: 10}, framing: 0, optional: false}
      options:
        - chapter: schwartz
          core: {Tests: 9, The theorem: 15, From one test to many: 10, What breaks under misspecification: 11, Two roads: 5}
          set: [ex-schwartz-sandwich]
    - title: The reach and the limits of the theorem
      needs: [stationarity, splines, consistency]
      lectures:
        - chapter: examples
          core: {Forgetting the remote past: 15, A series with no density: 11, "Mixing, and failing to mix": 15,
                 What breaks when the past is not forgotten: 9}
          set: [ex-examples-which, ex-examples-room, ex-examples-alternating]
        - chapter: limits
          core: {No speed is promised: 10, Why the width is wrong: 17, The adjustment for the fourth cumulant: 14,
                 What breaks when the record hides the trouble: 9}
          set: [ex-limits-laplace, ex-limits-width, ex-limits-safe]
      labs:
        - chapter: own-prior
          core: {Averages and differences: 6, A prior in three methods: 8, "Fit, check and save": 4,
                 What is proved about wavelet priors: 7}
          framing: 5
          set: [ex-own-prior-few]
      options:
        - chapter: contraction
          core: {The idea: 7, What the data must satisfy: 6, The loss lies between two parabolas: 10, From prior mass to a rate: 8,
                 Splines and Bernstein polynomials: 11, Measuring the slope: 8}
          set: [ex-contraction-price, ex-contraction-sup, ex-contraction-smooth]
        - chapter: bernstein-von-mises
          core: {The idea: 9, The statement: 9, The proof: 14, "Coverage, and the library's adjustment": 9, What breaks: 9}
          set: [ex-bvm-uniform, ex-bvm-power]
        - chapter: other-priors
          core: {Only the mass near the truth matters: 15, Parts that can vanish do no harm: 14, Wavelets: 15, What is not covered: 6}
          set: [ex-other-priors-many, ex-other-priors-sum]
        - chapter: multivariate
          core: {One regression for each channel: 10, The prior: 10, Consistency: 14, The theorem at work: 7,
                 What breaks without the floor: 4}
          set: [ex-multivariate-price]
    - title: Changing spectra and empirical likelihood
      needs: [periodogram, likelihoods]
      lectures:
        - chapter: local-stationarity
          core: {The stationary starting point: 8, Letting the coefficients move: 11, The definition: 13,
                 The local periodogram: 18}
          set: [ex-local-count, ex-local-volume, ex-local-sunspots]
        - chapter: empirical-likelihood
          core: {Weights and the ratio: 13, "Owen's theorem": 13, "What breaks: dependence": 11,
                 Weights on frequencies: 13}
          set: [ex-el-two, ex-el-uneven, ex-el-coins]
      labs:
        - chapter: long-memory
          core: {Fractional noise: 6, The variance of the mean: 5, A prior with a pole: 4,
                 "Long memory, or something else?": 5}
          framing: 5
          set: [ex-long-memory-century]
    - title: An estimator, and the law of its ratio
      needs: [local-stationarity, empirical-likelihood]
      lectures:
        - chapter: moment-conditions
          core: {Defining the parameter: 13, The estimator: 11, "How long a window?": 9, The central limit theorem: 17}
          set: [ex-moment-range, ex-moment-own, ex-moment-bartlett]
        - chapter: ratio-law
          core: {The idea: 9, The mean square: 15, The theorem: 16, Estimating the scale: 10}
          set: [ex-ratio-kappa, ex-ratio-meet]
      labs:
        - {chapter: explore, core: {The window of the empirical likelihood: 15}, framing: 0, optional: false}
    - title: Intervals that cover, and a posterior that moves
      needs: [splines, ratio-law]
      lectures:
        - chapter: table-one
          core: {The design: 8, "The table, run again": 12, Why a window of 10 worked: 12,
                 Values without windows: 5, The cosine test: 5, A blockwise ratio with a bootstrap: 8}
          set: [ex-table-runs, ex-table-sunspots]
        - chapter: time-varying
          core: {A likelihood from windows: 9, Counting each observation once: 12, A prior for surfaces: 8,
                 Reading the surface: 8, "A jump, a chirp, a burst and no change at all": 7, "Is the series stationary?": 6}
          set: [ex-varying-quarter, ex-varying-louder]
      labs:
        - chapter: changing-series
          core: {Preparing the record: 4, A surface: 8, A second opinion: 8, The answer: 5}
          framing: 5
          set: [ex-ice-window]
      note: The final paper and the project report are due after this week.

workshop:
  unit: Session
  minutes: 100
  framing: 8
  optional: true
  units:
    - title: From a series to a spectrum
      start: "09:00"
      lectures:
        - chapter: first-spectrum
          core: {Dividing the variance among frequencies: 6, A cycle whose truth we know: 6,
                 A posterior for the whole curve: 9, Asking the draws: 7}
          set: [ex-first-units, ex-first-raw]
        - chapter: periodogram
          core: {The law of the periodogram: 11, "The mean, and leakage": 11}
          set: [ex-periodogram-spike]
    - title: What the fit computes
      start: "11:00"
      needs: [periodogram]
      lectures:
        - chapter: bayes
          core: {"Bayes' rule": 8, Draws in place of a grid: 10, "How many draws are they worth?": 6,
                 "Have the chains met?": 5}
          set: [ex-bayes-two, ex-bayes-half-life]
        - chapter: likelihoods
          core: {"Whittle's likelihood": 7}
        - chapter: features
          core: {The idea: 4, The prior: 4, The likelihood: 4, What breaks: 7}
    - title: Real series, and checking the model
      start: "13:30"
      needs: [first-spectrum, likelihoods]
      lectures:
        - chapter: el-nino
          core: {The first fit: 4, Checking the model: 9, Checks that ask our question: 7,
                 Putting the resolution where the question is: 9, The answer: 4}
          set: [ex-nino-seasons]
        - chapter: carbon-dioxide
          core: {"A trend, lines and gaps": 10, The fit: 5}
          set: [ex-carbon-trend, ex-carbon-interpolate]
    - title: Your own data
      start: "15:30"
      needs: [el-nino, carbon-dioxide]
      lectures:
        - chapter: changing-series
          core: {Preparing the record: 4, A surface: 9}
        - chapter: your-own-data
          core: {Write down the question: 2, Read the file: 9, Settle the units: 3, "Choose a method, and fit": 3,
                 Read the diagnostics: 7, Save and report: 4}
          set: [ex-own-project]
      note: Each participant fits and checks their own series, and ends by showing one figure and one interval.
