from minutebook_client.cli import main

main()
