"""The chat of Streamlit's own tutorial."""

import threading

import streamlit
from replies import pieces_of_reply


def slowly(pieces):
    for piece in pieces:
        yield piece
        threading.Event().wait(0.05)


streamlit.title("Helper")
streamlit.sidebar.text_area("System prompt")
streamlit.markdown("Ask me anything.")
said = streamlit.session_state.setdefault("said", [])
for role, text in said:
    streamlit.chat_message(role).markdown(text)
if prompt := streamlit.chat_input():
    streamlit.chat_message("user").markdown(prompt)
    pieces = slowly(pieces_of_reply(prompt, len(said) // 2 + 1))
    said += [
        ("user", prompt),
        ("assistant", streamlit.chat_message("assistant").write_stream(pieces)),
    ]
