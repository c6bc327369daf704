# From the checkout's root: docker build -f deploy/Dockerfile -t minutebook .

FROM python:3.11-slim AS build
WORKDIR /source
RUN python -m venv /opt/minutebook
COPY requirements.txt .
RUN /opt/minutebook/bin/pip install --no-cache-dir -r requirements.txt
COPY . .
RUN /opt/minutebook/bin/pip install --no-cache-dir --no-deps .

FROM python:3.11-slim
# tini collects the processes that a killed worker or database leaves behind.
RUN apt-get update && apt-get install -y --no-install-recommends tini \
    && rm -rf /var/lib/apt/lists/*
RUN useradd --uid 10001 --create-home --home-dir /var/lib/minutebook minutebook
COPY --from=build /opt/minutebook /opt/minutebook
ENV PATH=/opt/minutebook/bin:$PATH MINUTEBOOK_HOME=/var/lib/minutebook
USER minutebook
WORKDIR /var/lib/minutebook
VOLUME /var/lib/minutebook
EXPOSE 8000
ENTRYPOINT ["tini", "--", "minutebook"]
CMD ["up", "--host", "0.0.0.0"]
