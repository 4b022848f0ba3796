format: jb-book
root: book/index.md
parts:
  - caption: Spectra
    numbered: 2
    chapters:
      - file: book/spectra/first-spectrum.ipynb
      - file: book/spectra/stationarity.ipynb
      - file: book/spectra/periodogram.ipynb
      - file: book/spectra/classical-estimators.ipynb
  - caption: Likelihoods and priors
    numbered: 2
    chapters:
      - file: book/inference/bayes.ipynb
      - file: book/inference/likelihoods.ipynb
      - file: book/inference/boundary.ipynb
      - file: book/inference/bernstein.ipynb
      - file: book/inference/prior.ipynb
      - file: book/inference/sampler.ipynb
      - file: book/inference/bayes-factors.ipynb
  - caption: Consistency
    numbered: 2
    chapters:
      - file: book/consistency/wrong-models.ipynb
      - file: book/consistency/general-theorem.ipynb
      - file: book/consistency/rate.ipynb
      - file: book/consistency/consistency.ipynb
      - file: book/consistency/examples.ipynb
      - file: book/consistency/limits.ipynb
      - file: book/consistency/schwartz.ipynb
      - file: book/consistency/contraction.ipynb
      - file: book/consistency/bernstein-von-mises.ipynb
  - caption: Changing spectra
    numbered: 2
    chapters:
      - file: book/changing/local-stationarity.ipynb
      - file: book/changing/empirical-likelihood.ipynb
      - file: book/changing/moment-conditions.ipynb
      - file: book/changing/ratio-law.ipynb
      - file: book/changing/table-one.ipynb
  - caption: Beyond the papers
    numbered: 2
    chapters:
      - file: book/beyond/features.ipynb
      - file: book/beyond/splines.ipynb
      - file: book/beyond/own-prior.ipynb
      - file: book/consistency/other-priors.ipynb
      - file: book/beyond/long-memory.ipynb
      - file: book/beyond/time-varying.ipynb
  - caption: Several series
    numbered: 2
    chapters:
      - file: book/several/coherence.ipynb
      - file: book/several/multivariate.ipynb
      - file: book/several/trials.ipynb
      - file: book/several/business-cycle.ipynb
  - caption: In practice
    numbered: 2
    chapters:
      - file: book/practice/el-nino.ipynb
      - file: book/practice/carbon-dioxide.ipynb
      - file: book/practice/changing-series.ipynb
      - file: book/practice/your-own-data.ipynb
      - file: book/practice/other-approaches.ipynb
      - file: book/practice/explore.ipynb
  - caption: The library
    chapters:
      - file: book/appendices/library.ipynb
      - file: book/appendices/library-channels.md
      - file: book/appendices/api.md
      - file: book/appendices/architecture.md
      - file: book/appendices/benchmarks.ipynb
      - file: book/appendices/benchmarks-intervals.ipynb
      - file: book/appendices/benchmarks-channels.ipynb
  - caption: Teaching
    chapters:
      - file: book/appendices/teaching.md
      - file: book/course/syllabus.md
      - file: book/course/workshop.md
      - file: book/course/projects.md
  - caption: Appendices
    chapters:
      - file: book/appendices/notation.md
      - file: book/appendices/map-1.md
      - file: book/appendices/map-2.md
      - file: book/appendices/errata-1.md
      - file: book/appendices/errata-2.md
      - file: book/appendices/bibliography.md
      - file: book/appendices/index-of-terms.md
