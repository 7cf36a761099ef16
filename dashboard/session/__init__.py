"""One tab's work, as typed data and plain functions. Nothing here imports streamlit.

`state.Session` is the data, and `forms` the part of it that holds what was typed. The other modules
are what can be done to it. The views draw a session, and change it only through these.
"""
