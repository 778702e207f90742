"""Every public name explains itself."""

import doctest
import inspect

import numpy as np
import pytest
from scipy import stats

import replicate as rb


@pytest.mark.parametrize("name", rb.__all__)
def test_a_public_name_has_a_docstring_whose_examples_run(name):
    public = getattr(rb, name)
    assert len(inspect.getdoc(public).splitlines()) > 2
    namespace, runner = {"rb": rb, "np": np, "stats": stats}, doctest.DocTestRunner()
    for test in doctest.DocTestFinder().find(public, name, globs=namespace):
        runner.run(test)
    assert runner.failures == 0
