"""Asks a Sallyport service about a shell command, from any machine. It runs nothing.

    SALLYPORT_URL=http://127.0.0.1:7259 SALLYPORT_KEY=... python3 client.py 'rm -rf build'
"""
import json
import os
import sys
import urllib.request


def post(path, body):
    headers = {"authorization": "Bearer " + os.environ["SALLYPORT_KEY"], "content-type": "application/json"}
    request = urllib.request.Request(os.environ["SALLYPORT_URL"] + path, json.dumps(body).encode(), headers)
    with urllib.request.urlopen(request, timeout=10) as response:
        return json.load(response)


def answer(name, path, *rest):
    """None says that there is no such file, or that git cannot say, which the gate takes at its worst."""
    if name == "entry" and os.path.islink(path):
        return {"type": "link", "target": os.readlink(path)}
    if name == "entry" and os.path.exists(path):
        return {"type": "directory" if os.path.isdir(path) else "file" if os.path.isfile(path) else "other"}
    if name == "list" and os.path.isdir(path):
        return os.listdir(path)
    if name == "read" and os.path.isfile(path):
        with open(path, errors="replace") as file:
            return {"text": file.read(rest[0]), "complete": file.read(1) == ""}
    return None


cwd = os.path.realpath(".")
call = {
    "tool": "Bash",
    "args": {"command": sys.argv[1]},
    "cwd": cwd,
    "machine": {"home": os.path.realpath(os.path.expanduser("~")), "workspace": [cwd]},
    "facts": [],
}
while needs := post("/v1/check", call).get("needs"):
    call["facts"] += [{"question": question, "answer": answer(*question)} for question in needs]

reply = post("/v1/authorize", call)
print(reply["status"], reply.get("reason", ""))
if reply["status"] == "authorized":
    print(post("/v1/complete", {"ticket": reply["ticket"], "result": "what the command printed"})["result"])
