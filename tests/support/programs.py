"""Random programs of any problem, for property tests."""

from itertools import islice
from random import Random

import numpy as np


@np.errstate(all="ignore")
def random_programs(experiment, count, max_size=200):
    representation = experiment.representation()
    texts = map(representation.text, representation.create(Random(5), max_size))
    return list(islice(filter(None, texts), count))
