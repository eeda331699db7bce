"""Views on Orange's tables: proposing, marking and reading them."""
