"""The parts of the page that run in the browser: Streamlit components without a build step."""
