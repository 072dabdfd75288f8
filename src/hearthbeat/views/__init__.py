"""Results in; pages that a carer can read out."""
