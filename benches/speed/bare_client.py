"""The baseline for a Python bot: it reads each list of prompts, and answers `done` to them all."""

import queue
import sys

import grpc

from arbiter_bot import pb

outbox: queue.SimpleQueue[pb.PlayRequest | None] = queue.SimpleQueue()
channel = grpc.insecure_channel(sys.argv[1], options=[("grpc.enable_http_proxy", 0)])
play = channel.stream_stream(
    "/arbiter.v1.PlayService/Play", pb.PlayRequest.SerializeToString, pb.PlayResponse.FromString
)
for response in play(iter(outbox.get, None)):
    request = pb.PlayRequest()
    for prompt in response.updates.prompts:
        reply = request.replies.replies.add()
        reply.game_id = prompt.game_id
        reply.decision_id = prompt.decision_id
        reply.order.done.SetInParent()
    outbox.put(request)
