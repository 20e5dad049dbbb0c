# The agent's cache is tested against a throwaway server.
command -v redis-server >/dev/null || apt_install redis-server
