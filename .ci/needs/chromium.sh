# The console is tested in a real browser. GitHub's Ubuntu runners come with Chrome; Ubuntu's own chromium is a snap.
command -v google-chrome >/dev/null || command -v chromium >/dev/null || apt_install chromium fonts-liberation
