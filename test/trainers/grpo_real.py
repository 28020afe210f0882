"""Two GRPO steps on a real model. The argument has the model's name, and the prompt that replaces the brief."""

import json
import sys

from branchmark_client import Service
from branchmark_client.trl import grpo_arguments
from grpo_common import RecordingTrainer, config

given = json.loads(sys.argv[1])
with Service(given["suite"], where="kind=reach") as service:
    arguments = grpo_arguments(service.client(), mode="one-shot")
    short = {"prompt": [{"role": "user", "content": given["prompt"]}]}
    arguments["train_dataset"] = arguments["train_dataset"].map(lambda _: short)
    args = config(8, max_steps=2, max_completion_length=24, model_init_kwargs={"dtype": "float32"})
    trainer = RecordingTrainer(given["model"], args=args, **arguments)
    weights = trainer.model.model.layers[0].mlp.down_proj.weight
    before = weights.detach().clone()
    trainer.train()

norms = [entry["grad_norm"] for entry in trainer.state.log_history if "grad_norm" in entry]
print(json.dumps({"batches": trainer.batches, "gradientNorms": norms, "hasLearnt": not weights.equal(before)}))
