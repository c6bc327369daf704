"""Steps on transcripts, documents and tasks. Things go in and come out as the API shows them."""

from tests.cast import ok
from tests.steps import listed


def turn(content, role="user", **fields):
    return {"role": role, "content": content, **fields}


def send(session, *turns):
    messages = [turn(one) if isinstance(one, str) else one for one in turns]
    return session.post(f"sessions/{session.session}/messages", messages=messages)


def say(session, *turns):
    return ok(send(session, *turns))["results"]


def transcript(reader, session, **query):
    return listed(reader, f"sessions/{session.session}/messages", **query)


def end(session, **body):
    return ok(session.post(f"sessions/{session.session}/end", **body))


def state(session):
    return ok(session.get(f"sessions/{session.session}"))


def each(items, name):
    return [item[name] for item in items]


def write(api, path, text=None, **fields):
    return ok(api.post("documents", path=path, text=text, **fields))


def shelve(cast, path, text, **fields):
    """A person writes in the library."""
    return ok(cast.manager.api.post("company/documents", path=path, text=text, **fields))


def edit(api, document, **patch):
    return api.patch(f"documents/{document['id']}", **patch)


def reread(cast, document):
    return ok(cast.admin.api.get(f"documents/{document['id']}"))


def paragraphs(document):
    return [(one["text"], one["trust"]) for one in document["paragraphs"]]


def files(api, **query):
    return {one["path"]: one for one in listed(api, "documents", **query)}
