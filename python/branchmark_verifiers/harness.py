from functools import partial
from typing import Any

import verifiers.v1 as vf
from branchmark_client.rollouts import Rollout
from branchmark_client.threads import in_thread
from openai import APIStatusError, AsyncOpenAI, omit
from verifiers.v1.harnesses.utils.compaction import is_context_overflow


class BranchmarkHarness(vf.Harness[vf.HarnessConfig]):
    """A tool loop in this process. Its model calls go through verifiers, which records them as the trace."""

    APPENDS_SYSTEM_PROMPT = True
    EXECUTES_CODE = False
    NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace,
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: vf.TaskData,
    ) -> vf.ProgramResult:
        rollout = trace.state._rollout
        messages = [{"role": "user", "content": rollout.episode.brief}]
        if data.system_prompt:
            messages.insert(0, {"role": "system", "content": data.system_prompt})
        try:
            async with AsyncOpenAI(base_url=endpoint, api_key=secret, timeout=None) as client:
                await _play(rollout, client, ctx.model, messages)
        except APIStatusError as error:
            # verifiers refuses a call once one of its own limits is reached. What is in place then is graded.
            has_filled_context = trace.num_turns > 0 and is_context_overflow(error)
            if not trace.stop_condition and not has_filled_context:
                raise
        return vf.ProgramResult(exit_code=0, stdout="", stderr="")

    async def cleanup(self, trace: vf.Trace, runtime: vf.Runtime) -> None:
        if rollout := trace.state._rollout:
            trace.state._rollout = None
            await in_thread(rollout.close)


async def _play(rollout: Rollout, client: AsyncOpenAI, model: str, messages: list[dict[str, Any]]) -> None:
    tools = [tool.for_openai() for tool in rollout.episode.tools]
    while not rollout.episode.stop:
        completion = await client.chat.completions.create(model=model, messages=messages, tools=tools or omit)
        if not tools:
            return
        reply = completion.choices[0].message
        calls = reply.tool_calls or []
        # Strict providers refuse a message that has neither content nor a tool call.
        messages.append({"content": None if calls else "", **reply.model_dump(exclude_none=True)})
        for call in calls:
            result = await in_thread(partial(rollout.call, call.function.name, call.function.arguments))
            messages.append({"role": "tool", "tool_call_id": call.id, "content": result.output})
        tokens = completion.usage.total_tokens if completion.usage else None
        if reminder := await in_thread(partial(rollout.end_turn, not calls, tokens)):
            messages.append({"role": "user", "content": reminder})
