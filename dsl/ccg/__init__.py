"""CCG type inventories: from their statements to an `Inventory`."""

from gramlet.dsl.ccg.inventory import compile_inventory

__all__ = ["compile_inventory"]
