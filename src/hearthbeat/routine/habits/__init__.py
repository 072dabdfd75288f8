"""What a person does on most days, or on one day of the week."""
