"""Every published table, declared once: its contract, SQL types and data dictionary all come from here."""
