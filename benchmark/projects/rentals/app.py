"""Starts the API on port 5000."""

from shop import create_app

app = create_app()

if __name__ == "__main__":
    app.run(port=5000)
