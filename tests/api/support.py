"""The three protocols behind one face, each through its official client."""

import base64
import json
from functools import partial
from types import SimpleNamespace

import httpx2
import trio

TOKEN = "test-token"
WEATHER = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}


def call_block(name, **arguments):
    return f"```tool_call\n{json.dumps({'name': name, 'arguments': arguments})}\n```"


def conversations(site):
    return len({generation.conversation for generation in site.generations})


def Http(url):
    headers = {"authorization": f"Bearer {TOKEN}"}
    return httpx2.AsyncClient(base_url=url, headers=headers, trust_env=False, timeout=60)


def data_url(data):
    return f"data:image/png;base64,{base64.b64encode(data).decode()}"


class Protocol:
    """`ask` gives text, deltas, reasoning, sources, calls, and `said`: the reply as history."""

    async def ask(self, messages, *, model="perplexity", stream=False, on_text=None, **options):
        if isinstance(messages, str):
            messages = [self.user(messages)]
        deltas = []

        def take(text):
            deltas.append(text)
            if on_text:
                on_text(text)

        work = partial(self._ask, messages, take if stream else None, model=model, **options)
        result = await trio.to_thread.run_sync(work, abandon_on_cancel=True)
        assert not stream or "".join(deltas) == result["text"]
        return SimpleNamespace(deltas=deltas, **result)

    def user(self, content):
        return {"role": "user", "content": content}


class Chat(Protocol):
    def __init__(self, url):
        import openai

        self.sdk, self.client = openai, openai.OpenAI(base_url=f"{url}/v1", api_key=TOKEN)

    def tool(self, name, schema=WEATHER):
        return {
            "type": "function",
            "function": {"name": name, "parameters": schema, "strict": True},
        }

    def result(self, call_id, text):
        return {"role": "tool", "tool_call_id": call_id, "content": text}

    def image(self, data):
        return self.user([{"type": "image_url", "image_url": {"url": data_url(data)}}])

    def _ask(self, messages, take, system=None, **options):
        messages = [{"role": "system", "content": system}] * bool(system) + messages
        if take:
            with self.client.chat.completions.stream(messages=messages, **options) as stream:
                for event in stream:
                    if event.type == "content.delta":
                        take(event.delta)
                completion = stream.get_final_completion()
        else:
            completion = self.client.chat.completions.create(messages=messages, **options)
        message = completion.choices[0].message
        return {
            "text": message.content or "",
            "reasoning": getattr(message, "reasoning_content", ""),
            "sources": [note.url_citation.url for note in message.annotations or []],
            "calls": [
                (call.id, call.function.name, json.loads(call.function.arguments))
                for call in message.tool_calls or []
            ],
            "said": [message],
        }


class Responses(Chat):
    def tool(self, name, schema=WEATHER):
        return {"type": "function", "name": name, "parameters": schema}

    def result(self, call_id, text):
        return {"type": "function_call_output", "call_id": call_id, "output": text}

    def image(self, data):
        return self.user([{"type": "input_image", "image_url": data_url(data)}])

    def _ask(self, messages, take, system=None, **options):
        options |= {"input": messages, "instructions": system}
        if take:
            with self.client.responses.stream(**options) as stream:
                for event in stream:
                    if event.type == "response.output_text.delta":
                        take(event.delta)
                response = stream.get_final_response()
        else:
            response = self.client.responses.create(**options)

        def items(kind):
            return [item for item in response.output if item.type == kind]

        return {
            "id": response.id,
            "text": response.output_text,
            "reasoning": "".join(item.summary[0].text for item in items("reasoning")),
            "sources": [n.url for item in items("message") for n in item.content[0].annotations],
            "calls": [(c.call_id, c.name, json.loads(c.arguments)) for c in items("function_call")],
            "said": response.output,
        }


class Messages(Protocol):
    def __init__(self, url):
        import anthropic

        self.sdk, self.client = anthropic, anthropic.Anthropic(base_url=url, api_key=TOKEN)

    def tool(self, name, schema=WEATHER):
        return {"name": name, "input_schema": schema}

    def result(self, call_id, text):
        return self.user([{"type": "tool_result", "tool_use_id": call_id, "content": text}])

    def image(self, data):
        encoded = base64.b64encode(data).decode()
        source = {"type": "base64", "media_type": "image/png", "data": encoded}
        return self.user([{"type": "image", "source": source}])

    def _ask(self, messages, take, **options):
        options |= {"messages": messages, "max_tokens": 1000}
        if take:
            with self.client.messages.stream(**options) as stream:
                for text in stream.text_stream:
                    take(text)
                message = stream.get_final_message()
        else:
            message = self.client.messages.create(**options)

        def blocks(kind):
            return [block for block in message.content if block.type == kind]

        return {
            "text": "".join(block.text for block in blocks("text")),
            "reasoning": "".join(block.thinking for block in blocks("thinking")),
            "sources": [c.url for block in blocks("text") for c in block.citations or []],
            "calls": [(block.id, block.name, block.input) for block in blocks("tool_use")],
            "said": [{"role": "assistant", "content": message.content}],
        }


PROTOCOLS = [Chat, Responses, Messages]
