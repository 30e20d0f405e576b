from ojskill.cli import main

main(prog_name="ojskill")
