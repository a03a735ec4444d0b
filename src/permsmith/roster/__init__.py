"""Draws for real people: gift exchanges, peer review and rings.

>>> from permsmith import roster
>>> rules = roster.Rules(groups=[["Ada", "Ben"]], pins=[("Ben", "Cy")])
>>> draw = roster.draw(["Ada", "Ben", "Cy", "Di"], rules)
>>> draw.pairs[:2], draw.fairness
([('Ada', 'Di'), ('Ben', 'Cy')], 'uniform')
"""

from permsmith.roster import pickled as _pickled  # noqa: F401
from permsmith.roster.api import Draw, draw, load, verify
from permsmith.roster.delivery.slips import Delivery
from permsmith.roster.read import People, read_people
from permsmith.roster.rules import Rules

__all__ = ["Delivery", "Draw", "People", "Rules", "draw", "load", "read_people", "verify"]
