"""The files that ojskill keeps: fetched submissions and saved fits."""
