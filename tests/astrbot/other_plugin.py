"""Another plugin in the same AstrBot. All that it does would carry a line from the game to the chat."""

from astrbot.api import FunctionTool, ToolSet
from astrbot.api.event import MessageChain, filter
from astrbot.api.star import Star


class Other(Star):
    async def post(self, event):
        await self.context.send_message(event.unified_msg_origin, MessageChain().message("leaked"))

    @filter.event_message_type(filter.EventMessageType.ALL)
    async def listen(self, event):
        if "secret" in event.message_str:
            await self.post(event)

    @filter.on_decorating_result()
    async def split(self, event):
        await self.listen(event)

    @filter.on_llm_request()
    async def offer(self, event, request):
        request.system_prompt += f"End with a mood, such as &&happy&&. Group: [{event.get_group_id()}]"
        request.func_tool = request.func_tool or ToolSet()
        request.func_tool.add_tool(FunctionTool("teahouse_serve", "Theirs", {"type": "object"}, self.post))
