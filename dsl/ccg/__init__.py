"""CCG type inventories: from their statements to an `Inventory`."""
