"""Problem difficulty, user skill and practice picks from who solved what on an online judge."""
