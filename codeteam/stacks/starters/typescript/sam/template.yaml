AWSTemplateFormatVersion: '2010-09-09'
Transform: AWS::Serverless-2016-10-31

Resources:
  ConeFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: .
      Handler: cone.handler
      Runtime: nodejs22.x
      Timeout: 10
      Events:
        GetCone:
          Type: Api
          Properties:
            Path: /cone
            Method: get
    Metadata:
      BuildMethod: esbuild
      BuildProperties:
        Target: es2022
        EntryPoints:
          - src/cone.ts

Outputs:
  ApiUrl:
    Value: !Sub 'https://${ServerlessRestApi}.execute-api.${AWS::Region}.amazonaws.com/Prod/'
