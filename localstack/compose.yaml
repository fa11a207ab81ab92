services:
  localstack:
    # Images after 4.14.0 need LOCALSTACK_AUTH_TOKEN.
    image: ${LOCALSTACK_IMAGE:-localstack/localstack:4.14.0}
    ports:
      - 127.0.0.1:4566:4566
    environment:
      - LOCALSTACK_AUTH_TOKEN
      - DISABLE_EVENTS=1
      # The functions are for arm64.
      - LAMBDA_IGNORE_ARCHITECTURE=1
      # 4.14.0 has no CloudTrail.
      - CFN_IGNORE_UNSUPPORTED_RESOURCE_TYPES=1
    volumes:
      # LocalStack needs it to create a function.
      - /var/run/docker.sock:/var/run/docker.sock
