# One example is a client in Python.
command -v python3 >/dev/null || apt_install python3
