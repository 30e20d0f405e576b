"""The files that ojskill keeps: fetched submissions, marks and saved fits."""
