import os

# A tenth of the default's size. Tests of the default itself unset this.
os.environ["LONGEAR_SPEECH_MODEL"] = "openai/whisper-base"
