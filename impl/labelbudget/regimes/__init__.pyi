from .steps import learn as learn
from .steps import play as play
from .steps import run as run
