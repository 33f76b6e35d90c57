"""Ways into a seat: from the front, by side steps, by sliding in from one side, or with the chair pulled out first."""
