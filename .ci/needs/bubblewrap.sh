# The shell tool's tests run commands in a real sandbox.
command -v bwrap >/dev/null || apt_install bubblewrap
