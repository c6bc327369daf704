"""Reads LoCoMo (Maharana et al., ACL 2024), whose questions and evidence are its authors' work."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import count


@dataclass(frozen=True)
class Conversation:
    # Each session is a list of messages as the API takes them, with the turn's id as their own.
    sessions: list
    # Each is the question and the ids of the turns that answer it.
    questions: list

    @property
    def turns(self):
        return [message for session in self.sessions for message in session]


def read(path):
    return [_conversation(record) for record in json.loads(path.read_text(encoding="utf-8"))]


def spoken(message):
    return f"{message['speaker']}: {message['content']}"


def _conversation(record):
    said, sessions = record["conversation"], []
    for number in count(1):
        if f"session_{number}" not in said:
            break
        at = datetime.strptime(said[f"session_{number}_date_time"] + "Z", "%I:%M %p on %d %B, %Y%z")
        sessions.append([_message(turn, at.astimezone(UTC)) for turn in said[f"session_{number}"]])
    ids = {message["external_id"] for session in sessions for message in session}
    questions = [
        (asked["question"], set(asked["evidence"]))
        for asked in record["qa"]
        if asked["category"] <= 4 and asked["evidence"] and ids.issuperset(asked["evidence"])
    ]
    return Conversation(sessions, questions)


def _message(turn, at):
    image = f" [image: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
    return {
        "role": "user",
        "speaker": turn["speaker"],
        "content": turn["text"] + image,
        "at": at.isoformat(),
        "external_id": turn["dia_id"],
    }
