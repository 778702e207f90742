name: relative-belief-replication
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11
  - lazy_loader>=0.4
  - numpy>=2
  - scipy>=1.16
  - arviz-stats-core>=0.8
  - pandas>=2.2.2
  - python-calamine>=0.4
  - matplotlib-base>=3.9
  - papermill>=2.6
  - ipykernel>=6.29
  - jupyterlab
  - make
  # for `make test` and `make bench`
  - arviz
  - emcee
  - h5netcdf
  - h5py
  - hypothesis
  - mpmath
  - import-linter
  - mypy
  - nbval
  - openpyxl
  - pandas-stubs
  - pingouin
  - pytest
  - pytest-xdist
  - ruff
  - scipy-stubs
  - statsmodels
  - xarray
  - pip
  - pip:
      - --editable .
