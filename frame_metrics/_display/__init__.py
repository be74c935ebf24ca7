"""Tables in, Altair charts out. Only `table` can be imported without Altair."""
