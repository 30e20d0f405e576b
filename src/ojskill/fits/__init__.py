"""A fit as a whole: its data and models together, made afresh or built on an earlier fit."""
