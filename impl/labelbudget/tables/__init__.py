"""Tables as people have them: reading one, and encoding it for a model."""

from labelbudget.tables.encoder import Encoder
from labelbudget.tables.read import read_table
from labelbudget.tables.request import OPTIONS
from labelbudget.tables.table import Column, Table
from labelcheck.text import plain

__all__ = ["OPTIONS", "Column", "Encoder", "Table", "plain", "read_table"]
