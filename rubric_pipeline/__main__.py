from rubric_pipeline.commands.main import main

main()
