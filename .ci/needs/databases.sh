# The SQL tests start throwaway servers from these programs. Client packages alone also make /usr/lib/postgresql.
missing=()
compgen -G '/usr/lib/postgresql/*/bin/initdb' >/dev/null || missing+=(postgresql)
# The core package has the program without the system's own server.
PATH="$PATH:/usr/sbin" command -v mariadbd >/dev/null || missing+=(mariadb-server-core)
[ ${#missing[@]} = 0 ] || apt_install "${missing[@]}"
